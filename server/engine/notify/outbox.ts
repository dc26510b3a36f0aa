// Chooses the next request for a receiver.
import type { NotifyEntry } from '@/lib/config/notify';
import { SEVERITIES } from '@/lib/k8s/vocabulary';
import type { Alert, Alerts } from './alert';
import { alertmanagerBody, jsonBody, slackBody, type Message, type Origin } from './formats';

/** More alerts than this firing, or resolving, within a minute are an alert storm, and are sent as a summary. */
const STORM = { most: 5, withinMs: 60_000 };
/** The pause between a storm's summaries doubles while it lasts. */
const SUMMARY_PAUSE_MS = { first: 10_000, longest: 5 * 60_000 };
const MOST_PER_MESSAGE = 1000;
/** Alertmanager needs active alerts to be resent. As in Prometheus, each is valid for four resend intervals. */
const RESEND_MS = 60_000;
const VALID_ROUNDS = 4;

/** `onDelivered` marks the alerts as sent. */
export type Delivery = { body: object; onDelivered(alerts: Alerts): void };
export type Outbox = { next(own: readonly Alert[], origin: Origin, now: number): Delivery | undefined };

export function outboxFor(format: NotifyEntry['format']): Outbox {
  if (format === 'alertmanager') return new AlertmanagerOutbox();
  return new MessageOutbox(format === 'slack' ? slackBody : jsonBody);
}

function markSent(alerts: Alerts, sent: readonly Alert[]): void {
  for (const alert of sent) {
    const latest = alerts.get(alert.id) ?? alert;
    if (latest.phase !== 'sent') alerts.set(alert.id, { ...latest, phase: 'sent' });
  }
}

function forget(alerts: Alerts, ended: readonly Alert[]): void {
  for (const { id } of ended) alerts.delete(id);
}

/** Rate-limits the messages of one status, firing or resolved. */
class Throttle {
  private recent: number[] = [];
  private storm?: { lastAt: number; pauseMs: number };

  /** How many of the waiting alerts the next message may hold. */
  allowance(waiting: number, now: number): number {
    this.recent = this.recent.filter((at) => now - at < STORM.withinMs);
    if (this.storm && now - this.storm.lastAt > this.storm.pauseMs + STORM.withinMs) this.storm = undefined;
    if (this.storm) return now - this.storm.lastAt < this.storm.pauseMs ? 0 : MOST_PER_MESSAGE;
    return this.recent.length + waiting <= STORM.most ? 1 : MOST_PER_MESSAGE;
  }

  note(count: number, now: number): void {
    const isOver = this.recent.push(now) > STORM.most;
    // A lone alert after a storm's pause shows that the storm has passed.
    if (count === 1 && !isOver) this.storm = undefined;
    else {
      const pauseMs = Math.min(SUMMARY_PAUSE_MS.longest, 2 * (this.storm?.pauseMs ?? SUMMARY_PAUSE_MS.first / 2));
      this.storm = { lastAt: now, pauseMs };
    }
  }
}

/** For Slack and webhooks: one message when an alert fires and one when it resolves, or a summary in a storm. */
class MessageOutbox implements Outbox {
  private readonly throttles = { firing: new Throttle(), resolved: new Throttle() };

  constructor(private readonly bodyOf: (message: Message) => object) {}

  next(own: readonly Alert[], origin: Origin, now: number): Delivery | undefined {
    const due = own.filter(({ phase }) => phase === 'due');
    const ended = own.filter(({ phase, endedAt }) => phase === 'sent' && endedAt !== undefined);
    return this.deliveryOf('firing', due, origin, now) ?? this.deliveryOf('resolved', ended, origin, now);
  }

  private deliveryOf(status: Message['status'], waiting: Alert[], origin: Origin, now: number): Delivery | undefined {
    const throttle = this.throttles[status];
    const taken = waiting
      .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || a.startedAt - b.startedAt)
      .slice(0, throttle.allowance(waiting.length, now));
    const [first, ...rest] = taken;
    if (first === undefined) return undefined;
    return {
      body: this.bodyOf({ ...origin, status, alerts: [first, ...rest] }),
      onDelivered(alerts) {
        throttle.note(taken.length, now);
        (status === 'firing' ? markSent : forget)(alerts, taken);
      },
    };
  }
}

/**
 * Sends no summaries, since Alertmanager groups alerts itself. An accepted alert is resolved, or it would keep paging.
 */
class AlertmanagerOutbox implements Outbox {
  private resentAt = -Infinity;

  next(own: readonly Alert[], origin: Origin, now: number): Delivery | undefined {
    const isOver = ({ phase, endedAt, isAccepted }: Alert): boolean =>
      phase === 'sent' && (endedAt !== undefined || isAccepted === true);
    const isResent = now - this.resentAt >= RESEND_MS;
    const taken = own.filter((alert) => alert.phase === 'due' || isOver(alert) || (isResent && alert.phase === 'sent'));
    if (taken.length === 0) return undefined;
    const endOf = (alert: Alert): number => (isOver(alert) ? (alert.endedAt ?? now) : now + VALID_ROUNDS * RESEND_MS);
    return {
      body: alertmanagerBody(origin, taken, endOf),
      onDelivered: (alerts) => {
        if (isResent) this.resentAt = now;
        markSent(alerts, taken);
        forget(alerts, taken.filter(isOver));
      },
    };
  }
}
