import type { Metadata } from 'next';

export const metadata: Metadata = { title: 'Drift' };
export { DriftPage as default } from '@/components/drift/drift-page';
