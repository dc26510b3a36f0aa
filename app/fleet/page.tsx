import type { Metadata } from 'next';

export const metadata: Metadata = { title: 'Fleet' };
export { FleetPage as default } from '@/components/fleet/fleet-page';
