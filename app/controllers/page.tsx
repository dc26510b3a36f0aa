import type { Metadata } from 'next';

export const metadata: Metadata = { title: 'Controllers' };
export { ControllersPage as default } from '@/components/controllers/controllers-page';
