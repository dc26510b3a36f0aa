import type { Link } from '@/components/live/follow-screen';

/** Titles for the errors that a viewer's permissions cause, by error code. */
const TITLES: Record<string, string> = {
  'nothing-allowed': 'You may not see anything in this cluster',
  'outside-view': 'This namespace is outside your view',
  'rights-unknown': 'It is not known what you may see',
  'rights-pending': 'Finding out what you may see',
};

export function lockOutOf(link: Link | undefined): { title: string; message: string; isPending: boolean } | undefined {
  if (link?.status !== 'refused') return undefined;
  const title = TITLES[link.code];
  return title === undefined ? undefined : { title, message: link.message, isPending: link.code === 'rights-pending' };
}
