import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { CurrentPage } from '@/components/frame/current-page';
import { titleOf } from '@/components/navigation/pages';

/** One route serves every page, so that navigation needs only the History API. */
export default async function Page({ params }: { params: Promise<{ path?: string[] }> }): Promise<ReactNode> {
  const { path = [] } = await params;
  if (titleOf(`/${path.join('/')}`) === undefined) notFound();
  return <CurrentPage />;
}
