/** The dashboard's colours. A report outlives any browser version, so it keeps to long-established CSS. */
export const STYLESHEET = `
:root {
  color-scheme: light;
  --canvas: #f5f6f8; --surface: #fff; --sunken: #eff1f4; --line: #e2e5ea; --ink: #151922; --muted: #586173;
  --accent: #3554d1; --good: #0e7a45; --warning: #935700; --bad: #c4241a;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    color-scheme: dark;
    --canvas: #0c0f14; --surface: #151922; --sunken: #1d222d; --line: #262c39; --ink: #e8ebf1; --muted: #9ba5b7;
    --accent: #8ba4ff; --good: #4fcb8b; --warning: #f2b84b; --bad: #ff8076;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 1120px; margin: 0 auto; padding: 48px 24px 64px; background: var(--canvas); color: var(--ink);
  font: 14px/1.5 Inter, system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: break-word;
}
h1 { margin: 0; font-size: 28px; line-height: 1.2; letter-spacing: -0.02em; }
h2 { margin: 0 0 8px; font-size: 19px; letter-spacing: -0.01em; }
h3 { margin: 28px 0 4px; font-size: 14px; }
p, section ul { max-width: 54em; margin: 8px 0; }
header > p, h2 + p, h3 + p, small, th { color: var(--muted); }
a { color: inherit; text-decoration: none; }
code { font: 12px/1.5 "JetBrains Mono", ui-monospace, Menlo, Consolas, monospace; }
body, code { font-variant-ligatures: none; }
strong, .good, .warning, .bad { font-weight: 600; }
small { display: block; font-size: 12px; }
.good { color: var(--good); }
.warning { color: var(--warning); }
.bad { color: var(--bad); }
.figures {
  display: grid; grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); gap: 12px;
  margin: 24px 0 0; padding: 0; list-style: none;
}
.figures a, section { border: 1px solid var(--line); border-radius: 10px; background: var(--surface); }
.figures a { display: block; height: 100%; padding: 12px 14px; color: var(--muted); font-size: 12px; line-height: 1.35; }
.figures a:hover { border-color: var(--accent); }
.figures b { display: block; margin-bottom: 2px; font-size: 22px; font-weight: 600; }
.figures b:not([class]) { color: var(--ink); }
nav { display: flex; flex-wrap: wrap; gap: 4px 20px; margin: 20px 2px; color: var(--accent); font-size: 13px; }
nav a:hover { text-decoration: underline; }
section { margin-top: 16px; padding: 22px 24px 16px; scroll-margin-top: 16px; }
section ul { padding-left: 18px; }
section li { margin: 4px 0; }
section li::marker { color: var(--muted); }
.note { max-width: none; margin: 12px 0; padding: 8px 12px; border-radius: 6px; background: var(--sunken); color: var(--muted); font-size: 13px; }
.table { margin: 12px 0; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 16px 7px 0; text-align: left; vertical-align: baseline; }
th:last-child, td:last-child { padding-right: 0; }
th { font-size: 12px; font-weight: 500; white-space: nowrap; }
td { max-width: 24em; border-top: 1px solid var(--line); }
@page { margin: 14mm; }
@media print {
  body { max-width: none; padding: 0; background: none; font-size: 9.5pt; }
  nav { display: none; }
  .figures { grid-template-columns: repeat(3, 1fr); }
  section { margin-top: 24px; padding: 0; border: 0; }
  h2, h3, h2 + p, h3 + p { break-after: avoid; }
  tr, li, .note { break-inside: avoid; }
  .table { overflow: visible; }
  table, code, small, th, .note { font-size: 8pt; }
  th, td { padding: 4px 8px 4px 0; }
  th { white-space: normal; vertical-align: bottom; }
  td { max-width: 14em; }
}
`;
