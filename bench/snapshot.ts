import type { Dashboard } from '@/e2e/support/dashboard';
import type { Screen } from '@/lib/api/screen';

/** The screen that a tab would be sent first. */
export async function snapshotOf(dashboard: Dashboard, query: string): Promise<Screen> {
  const response = await fetch(`${dashboard.url}/api/v1/stream?${query}`);
  if (!response.ok) throw new Error(`The stream ${query} was refused: ${await response.text()}`);
  const decoder = new TextDecoder();
  let text = '';
  for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
    text += decoder.decode(chunk, { stream: true });
    const json = /^event: snapshot\ndata: (.*)\n\n/.exec(text)?.[1];
    if (json !== undefined) return JSON.parse(json) as Screen;
  }
  throw new Error(`The stream ${query} ended without a snapshot.`);
}
