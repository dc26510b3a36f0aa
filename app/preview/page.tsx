import type { Metadata } from 'next';

export const metadata: Metadata = { title: 'Preview' };
export { PreviewPage as default } from '@/components/preview/preview-page';
