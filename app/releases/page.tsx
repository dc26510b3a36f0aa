import type { Metadata } from 'next';

export const metadata: Metadata = { title: 'Releases' };
export { ReleasesPage as default } from '@/components/releases/releases-page';
