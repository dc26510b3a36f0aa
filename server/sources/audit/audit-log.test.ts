import { appendFile, rename, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { NOW } from '@/lib/testing/cluster';
import { folderWith } from '@/server/sources/files/testing/folder';
import { AuditLog } from './audit-log';
import { LONGEST_LINE } from './line-splitter';
import { auditLine } from './testing/events';

async function logWith(content?: string | Buffer, mostBacklog?: number) {
  const path = join(await folderWith(content === undefined ? {} : { 'audit.log': content }), 'audit.log');
  const log = new AuditLog(path, mostBacklog);
  onTestFinished(() => log.close());
  const writes = async () => {
    const all = [];
    for await (const some of log.read()) all.push(...some);
    return all;
  };
  return { path, log, writes, users: async () => (await writes()).map(({ write }) => write.user.name) };
}

describe('following', () => {
  it('reads what is there, then what is added, and waits for the rest of a half-written line', async () => {
    const { path, log, users } = await logWith(auditLine('alice'));
    expect(await users()).toEqual(['alice']);
    const line = Buffer.from(auditLine('zoë'));
    const insideLetter = line.indexOf('ë') + 1;
    await appendFile(path, line.subarray(0, insideLetter));
    expect(await users()).toEqual([]);
    await appendFile(path, line.subarray(insideLetter));
    expect([await users(), await users(), log.skipped]).toEqual([['zoë'], [], 0]);
  });

  it('finishes a renamed file before it turns to the new one', async () => {
    const { path, writes, users } = await logWith(auditLine('alice'));
    await users();
    await rename(path, `${path}.1`);
    await writeFile(path, '');
    await appendFile(`${path}.1`, auditLine('bob'));
    expect(await users()).toEqual(['bob']);
    await appendFile(`${path}.1`, auditLine('carol', { at: NOW + 1 }));
    await appendFile(path, auditLine('dave', { at: NOW + 2 }));
    expect(await writes()).toMatchObject(
      ['carol', 'dave'].map((name) => ({ write: { user: { name }, loggedSince: NOW } })),
    );
  });

  it('starts over after a truncation, even when the file has outgrown its old size, and notes the break', async () => {
    const { path, writes, users } = await logWith(auditLine('alice'));
    await users();
    await writeFile(path, auditLine('bob', { at: NOW + 9 }) + auditLine('carol', { at: NOW + 10 }));
    expect(await writes()).toMatchObject(
      ['bob', 'carol'].map((name) => ({ write: { user: { name }, loggedSince: NOW + 9 } })),
    );
    await truncate(path);
    expect(await users()).toEqual([]);
    await writeFile(path, '\0'.repeat(5000) + auditLine('dave'));
    expect(await users()).toEqual(['dave']);
  });

  it('says that the file is not there, until it is', async () => {
    const { path, log, users } = await logWith();
    expect(await users()).toEqual([]);
    expect(log.problem?.message).toBe(`The audit log ${path} cannot be read: it does not exist.`);
    await writeFile(path, auditLine('alice'));
    expect([await users(), log.problem]).toEqual([['alice'], undefined]);
  });

  it('reads only the end of a file that is too large', async () => {
    const lines = ['alice', 'bob', 'carol'].map((user, index) => auditLine(user, { at: NOW + index }));
    const { log, writes } = await logWith(lines.join(''), lines[2]!.length + 100);
    expect(await writes()).toMatchObject([{ write: { user: { name: 'carol' }, loggedSince: NOW + 2 } }]);
    expect(log.skipped).toBe(0);
  });
});

describe('reading', () => {
  const text = auditLine('alice') + auditLine('zoë');
  it.each([
    ['CRLF and a byte order mark', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    [
      'times and codes as a shipper respelt them',
      text.replace(/T(\d\d:[\d:.]+)Z/g, ' $1+0000').replaceAll(':200', ':"200"'),
    ],
    ['no last line end', text.trimEnd()],
    ['blank lines', `\n${text.replaceAll('\n', '\n \n')}`],
    ['a line that a killed server left unfinished', auditLine('bob').slice(0, 200) + text],
  ])('takes a file with %s', async (_, content) => {
    const { log, users } = await logWith(content);
    expect([await users(), log.skipped]).toEqual([['alice', 'zoë'], 0]);
  });

  it('counts garbage and huge lines, and goes on', async () => {
    const huge = (verb: string) => auditLine('bob', { verb }, { responseObject: 'x'.repeat(LONGEST_LINE) });
    const { log, users } = await logWith(`garbage\nnull\n{"auditID":7}\n${huge('patch')}${text}${huge('list')}`);
    expect([await users(), log.skipped, log.problem]).toEqual([['alice', 'zoë'], 4, undefined]);
  });

  it('names the format when no line is an event', async () => {
    const { log, users } = await logWith(
      '2026-01-01T00:00:00Z AUDIT: id="1" stage="ResponseComplete" method="patch"\n',
    );
    expect(await users()).toEqual([]);
    expect(log.problem?.fix).toContain('--audit-log-format=json');
  });

  it('counts only writes that succeeded and were meant', async () => {
    const { users } = await logWith(
      [
        auditLine('reader', { verb: 'get' }),
        auditLine('refused', { code: 403 }),
        auditLine('conflicted', { code: 409 }),
        auditLine('early', {}, { stage: 'RequestReceived' }),
        auditLine('dry', { manager: 'kubectl&dryRun=All' }),
        auditLine('dry', { verb: 'delete' }, { requestObject: { dryRun: ['All'] } }),
        auditLine('shell', { verb: 'create', subresource: 'exec' }),
        auditLine('alice', {}, { requestObject: { verb: 'get', dryRun: ['All'] } }),
      ].join(''),
    );
    expect(await users()).toEqual(['alice']);
  });
});
