import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { THEME_COOKIE } from '@/lib/api/theme-cookie';
import { packageRoot } from '@/server/platform/package-root';
import { readCookie } from './cookies';
import type { Exchange } from './sign-in';

/** The colours are those of app/globals.css, which is not served before a sign-in. */
const STYLE = `
:root { color-scheme: light dark;
  --canvas: light-dark(#f5f6f8, #0c0f14); --surface: light-dark(#ffffff, #151922); --line: light-dark(#e2e5ea, #262c39);
  --line-strong: light-dark(#c9ced7, #394153); --ink: light-dark(#151922, #e8ebf1); --muted: light-dark(#586173, #9ba5b7);
  --accent: light-dark(#3554d1, #8ba4ff); --degraded: light-dark(#c4241a, #ff8076) }
[data-theme=light] { color-scheme: light }
[data-theme=dark] { color-scheme: dark }
* { box-sizing: border-box; margin: 0 }
body { display: grid; place-items: center; min-height: 100dvh; padding: 24px 24px 12vh; color: var(--ink);
  font: 14px/21px Inter, system-ui, sans-serif; -webkit-font-smoothing: antialiased;
  background: radial-gradient(var(--line-strong) 1px, transparent 1px) center / 24px 24px var(--canvas) }
main { width: 100%; max-width: 400px; padding: 32px; border: 1px solid var(--line); border-radius: 12px;
  background: var(--surface); box-shadow: 0 12px 32px light-dark(#15192214, #00000088); overflow-wrap: anywhere }
img { display: block }
h1 { margin-top: 20px; font-size: 19px; line-height: 26px; font-weight: 600; letter-spacing: -0.01em }
p { margin-top: 8px; color: var(--muted) }
strong { color: var(--ink); font-weight: 500 }
label { display: block; margin: 20px 0 6px; font-size: 13px; font-weight: 500 }
input, .action { width: 100%; height: 38px; padding: 0 12px; border-radius: 8px; font: inherit }
input { border: 1px solid var(--line-strong); background: var(--canvas); color: inherit }
.action { display: grid; place-items: center; margin-top: 20px; border: 0; background: var(--accent);
  color: var(--surface); font-weight: 600; text-decoration: none; cursor: pointer }
.action:hover { background: color-mix(in srgb, var(--accent) 88%, var(--ink)) }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
input:focus-visible { outline-offset: -1px }
input[aria-invalid] { border-color: var(--degraded); outline-color: var(--degraded) }
.fault { color: var(--degraded); font-size: 13px }
.cause { margin: 14px 0; padding: 10px 12px; border-radius: 8px; color: var(--ink);
  border: 1px solid color-mix(in srgb, var(--degraded) 35%, var(--surface));
  background: color-mix(in srgb, var(--degraded) 9%, var(--surface)) }
`;

const POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
  'img-src data:',
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

let icon: string | undefined;

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A whole page in one response and without scripts, since nothing else is served before a sign-in. `body` is HTML. */
export function sendPage({ request, response }: Exchange, page: { status: number; title: string; body: string }): void {
  icon ??= `data:image/svg+xml;base64,${readFileSync(join(packageRoot, 'public', 'icon.svg'), 'base64')}`;
  const title = escapeHtml(page.title);
  response.writeHead(page.status, {
    'Content-Type': 'text/html; charset=utf-8',
    'Cache-Control': 'no-store',
    'Content-Security-Policy': POLICY,
    // Under no-referrer, a browser sends a form with the Origin "null".
    'Referrer-Policy': 'same-origin',
  }).end(`<!doctype html>
<html lang="en" data-theme="${escapeHtml(readCookie(request, THEME_COOKIE) ?? '')}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="${icon}">
<style>${STYLE}</style>
</head>
<body><main><img src="${icon}" alt="" width="36" height="36"><h1>${title}</h1>${page.body}</main></body>
</html>`);
}
