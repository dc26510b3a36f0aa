import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { CurrentPage } from '@/components/frame/current-page';
import { titleOf } from '@/components/navigation/pages';

/** Every page is this one route, so that moving between them is the History API's work alone. */
export default async function Page({ params }: { params: Promise<{ path?: string[] }> }): Promise<ReactNode> {
  const { path = [] } = await params;
  if (titleOf(`/${path.join('/')}`) === undefined) notFound();
  return <CurrentPage />;
}
