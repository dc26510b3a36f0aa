import { fileURLToPath } from 'node:url';
import { KNOWN_KINDS } from '@/lib/kinds/catalog';
import { formatMarkdown } from './markdown';
import { renderRelationshipsPage } from './relationships-page';

export const RELATIONSHIPS_PATH = fileURLToPath(new URL('../../docs/relationships.md', import.meta.url));

export function formattedRelationshipsPage(): Promise<string> {
  return formatMarkdown(renderRelationshipsPage(KNOWN_KINDS), RELATIONSHIPS_PATH);
}
