import type { Metadata } from 'next';

export const metadata: Metadata = { title: 'Hierarchy' };
export { HierarchyPage as default } from '@/components/hierarchy/hierarchy-page';
