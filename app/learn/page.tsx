import type { Metadata } from 'next';

export const metadata: Metadata = { title: 'Learn' };
export { LearnPage as default } from '@/components/learn/learn-page';
