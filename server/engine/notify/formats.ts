// The body of a request, for each format. docs/alerts.md shows them.
import { parseId } from '@/lib/k8s/identity';
import { counted, formatDuration, formatTime } from '@/lib/k8s/text';
import type { Alert } from './alert';

/** `baseUrl` is the dashboard's address. */
export type Origin = { cluster: string; baseUrl: string };
/** A message with several alerts is the summary of an alert storm, worst first. */
export type Message = Origin & { status: 'firing' | 'resolved'; alerts: readonly [Alert, ...Alert[]] };

const MOST_LINES = 10;
/** Slack refuses a section of more than 3,000 characters. */
const LONGEST_TEXT = 1400;

function linkTo({ cluster, baseUrl }: Origin, alert?: Alert): string {
  const url = new URL(alert ? '/map' : '/', baseUrl);
  const place = alert && { focus: alert.object, selected: alert.culprit };
  url.search = new URLSearchParams({ cluster, ...place, ...(alert?.rule === 'drift' && { tab: 'drift' }) }).toString();
  return url.href;
}

function linkOf(message: Message): string {
  return linkTo(message, message.alerts.length === 1 ? message.alerts[0] : undefined);
}

function headline({ cluster, status, alerts }: Message): string {
  const [{ rule, severity, sentence, startedAt, endedAt = startedAt }] = alerts;
  const isFiring = status === 'firing';
  if (alerts.length > 1) return `${counted(alerts.length, 'incident')} ${isFiring ? 'began' : 'ended'} in ${cluster}`;
  if (!isFiring) return `Resolved in ${cluster} after ${formatDuration(endedAt - startedAt)}: ${sentence}`;
  const word = rule === 'drift' ? 'Drift' : { error: 'Error', warning: 'Warning', info: 'Note' }[severity];
  return `${word} in ${cluster}: ${sentence}`;
}

/**
 * Escapes text from a cluster so that it cannot mention anyone or forge a link in a chat. Slack builds both from angle
 * brackets, and other tools build mentions from a leading @.
 */
function inert(text: string): string {
  const line = text
    .replace(/[\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .replaceAll('<', '‹')
    .replaceAll('>', '›')
    .replace(/(?<![A-Za-z0-9])@/g, '@\u200b')
    .replaceAll('](', '] (');
  return line.length > LONGEST_TEXT ? `${line.slice(0, LONGEST_TEXT).replace(/\p{Cs}$/u, '')}…` : line;
}

export function jsonBody(message: Message): object {
  const { status, cluster, alerts } = message;
  return {
    status,
    cluster,
    summary: headline(message),
    link: linkOf(message),
    alerts: alerts.map((alert) => {
      const { id, rule, severity, object, culprit, sentence, suspect, startedAt, endedAt } = alert;
      return {
        ...{ id, rule, severity, namespace: parseId(object).namespace, object, culprit, sentence, suspect },
        startsAt: formatTime(startedAt),
        endsAt: status === 'resolved' ? formatTime(endedAt) : undefined,
        link: linkTo(message, alert),
      };
    }),
  };
}

/** Text from the cluster goes only where Slack parses no markup. `text` is what a notification shows. */
export function slackBody(message: Message): object {
  const { status, alerts } = message;
  const section = (text: string): object => ({ type: 'section', text: { type: 'plain_text', text, emoji: false } });
  const suspectOf = ({ suspect }: Alert): string[] =>
    status === 'firing' && suspect ? [`Suspect: ${inert(suspect.summary)}`] : [];
  const details =
    alerts.length === 1
      ? suspectOf(alerts[0])
      : alerts.slice(0, MOST_LINES).map((alert) => [inert(alert.sentence), ...suspectOf(alert)].join('\n'));
  const more = alerts.length > MOST_LINES ? [`And ${alerts.length - MOST_LINES} more.`] : [];
  const title = inert(headline(message));
  const escape = (text: string): string => text.replaceAll('&', '&amp;');
  const link = { type: 'mrkdwn', text: `<${escape(linkOf(message))}|Open in Driftmap>`, verbatim: true };
  return {
    text: escape(title),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [...[title, ...details, ...more].map(section), { type: 'context', elements: [link] }],
  };
}

/** For POST /api/v2/alerts. The text is escaped, since Alertmanager's templates pass it to chats unchanged. */
export function alertmanagerBody(origin: Origin, alerts: readonly Alert[], endOf: (alert: Alert) => number): object {
  return alerts.map((alert) => {
    const { id, rule, severity, object, sentence, suspect, startedAt } = alert;
    const { namespace } = parseId(object);
    return {
      labels: {
        alertname: rule === 'drift' ? 'DriftmapDrift' : 'DriftmapIncident',
        cluster: inert(origin.cluster),
        ...(namespace !== null && { namespace: inert(namespace) }),
        ...{ rule, severity, object: inert(object), incident: id },
      },
      annotations: { summary: inert(sentence), ...(suspect && { description: `Suspect: ${inert(suspect.summary)}` }) },
      startsAt: formatTime(startedAt),
      endsAt: formatTime(Math.max(startedAt, endOf(alert))),
      generatorURL: linkTo(origin, alert),
    };
  });
}
