import { format, resolveConfig } from 'prettier';

/** As `npm run format` would leave it. */
export async function formatMarkdown(text: string, path: string): Promise<string> {
  return format(text, { ...(await resolveConfig(path)), filepath: path });
}
