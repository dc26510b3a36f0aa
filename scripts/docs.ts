// `npm run docs`: writes the files that are made from the code.
import { writeFile } from 'node:fs/promises';
import { RULES } from '@/lib/analysis';
import { openApi, OPENAPI_PATH, openApiText } from './docs/openapi';
import { formattedRelationshipsPage, RELATIONSHIPS_PATH } from './docs/relationships-file';
import { RULES_PATH, rulesPage } from './docs/rules-page';

await writeFile(OPENAPI_PATH, openApiText(openApi()));
await writeFile(RELATIONSHIPS_PATH, await formattedRelationshipsPage());
await writeFile(RULES_PATH, await rulesPage(RULES));
