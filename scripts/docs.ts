// `npm run docs`: writes the files that are made from the code.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { RULES } from '@/lib/analysis';
import { packageRoot } from '@/server/platform/package-root';
import { generatedLists, pageWith } from './docs/generated-lists';
import { openApi, OPENAPI_PATH, openApiText } from './docs/openapi';
import { formattedRelationshipsPage, RELATIONSHIPS_PATH } from './docs/relationships-file';
import { RULES_PATH, rulesPage } from './docs/rules-page';

const api = openApi();
await writeFile(OPENAPI_PATH, openApiText(api));
await writeFile(RELATIONSHIPS_PATH, await formattedRelationshipsPage());
await writeFile(RULES_PATH, await rulesPage(RULES));
for (const [page, list] of Object.entries(generatedLists(api)))
  await writeFile(join(packageRoot, page), await pageWith(page, list));
