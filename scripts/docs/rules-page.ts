import { fileURLToPath } from 'node:url';
import type { Rule } from '@/lib/analysis/health/cluster-view';
import { formatMarkdown } from './markdown';

export const RULES_PATH = fileURLToPath(new URL('../../docs/rules.md', import.meta.url));

function table(rules: readonly Rule[]): string {
  const rows = rules.map(({ id, severity, summary, help }) => `| \`${id}\` | ${severity} | ${summary} | ${help} |`);
  return ['| Rule | Severity | Meaning | What to do |', '|-|-|-|-|', ...rows].join('\n');
}

export function rulesPage(rules: readonly Rule[]): Promise<string> {
  const text = `# Rules

<!-- Written by \`npm run docs\` from the rules in lib/analysis. -->

Each [finding](findings.md) names its rule. The severity here is the highest that the rule gives.

${table(rules.filter(({ level }) => level === 'object' || level === 'cluster'))}

## Preview

Only a [preview](preview.md) gives these, beside those above.

${table(rules.filter(({ level }) => level === 'preview'))}

## Posture

These are [worked out when asked for](posture.md), and belong to no incident.

${table(rules.filter(({ level }) => level === 'posture'))}
`;
  return formatMarkdown(text, RULES_PATH);
}
