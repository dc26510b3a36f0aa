import type { AuditedWrite } from '@/lib/analysis/audit/write';
import type { Problem } from '@/lib/k8s/source-event';
import { causeOf } from '@/server/platform/text/byte-stream';
import { FollowedFile } from './followed-file';
import { isRead, parseEvent, type LoggedWrite } from './parse-event';

export type ReadWrite = Omit<LoggedWrite, 'write'> & { write: AuditedWrite };

/** Reads writes from an audit log as they are appended. A write may be delivered twice. */
export class AuditLog {
  /** Why the log cannot be read at the moment. */
  problem?: Problem;
  /** Lines that were no audit event. They are counted and never quoted, since they may hold a Secret's value. */
  skipped = 0;
  private readonly file: FollowedFile;
  private hasEvents = false;
  private loggedSince?: number;

  constructor(
    readonly path: string,
    mostBacklog?: number,
  ) {
    this.file = new FollowedFile(path, mostBacklog);
  }

  /** Yields what is new since the last call, a chunk at a time. Errors are stored in `problem`, never thrown. */
  async *read(): AsyncGenerator<ReadWrite[]> {
    try {
      for await (const read of this.file.read()) {
        if (read.type === 'break') this.loggedSince = undefined;
        else if (read.type === 'unfinished') yield this.writesIn(read.line) ?? [];
        else yield read.lines.flatMap((line) => this.writesIn(line) ?? this.skip());
      }
      this.problem = this.skipped > 0 && !this.hasEvents ? this.wrongFormat() : undefined;
    } catch (error) {
      this.problem = {
        message: `The audit log ${this.path} cannot be read: ${causeOf(error)}.`,
        fix: 'Give the file that the API server writes with --audit-log-path, and the right to read it.',
      };
    }
  }

  close(): Promise<void> {
    return this.file.close();
  }

  /** Undefined for a line that is no audit event. */
  private writesIn(line: string): ReadWrite[] | undefined {
    if (line.trim() === '' || (this.loggedSince !== undefined && isRead(line))) return [];
    const event = parseEvent(line);
    if (event === undefined) return undefined;
    this.hasEvents = true;
    const loggedSince = (this.loggedSince ??= event.at);
    return event.logged ? [{ ...event.logged, write: { ...event.logged.write, loggedSince } }] : [];
  }

  private skip(): [] {
    this.skipped++;
    return [];
  }

  private wrongFormat(): Problem {
    return {
      message: `The audit log ${this.path} holds no audit event.`,
      fix: 'It must be uncompressed, with one JSON event on each line, as --audit-log-format=json writes it.',
    };
  }
}
