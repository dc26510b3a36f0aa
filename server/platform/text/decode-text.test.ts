import { describe, expect, it } from 'vitest';
import { decodeText } from './decode-text';

const TEXT = 'owner: Zoë – “shop” €5\r\n';
const utf16le = (text: string): Buffer => Buffer.from(text, 'utf16le');

describe('decodeText', () => {
  it.each([
    ['UTF-8', Buffer.from(TEXT)],
    ['UTF-8 with a mark', Buffer.from(`\ufeff${TEXT}`)],
    ['UTF-16 LE', utf16le(TEXT)],
    ['UTF-16 LE with a mark', utf16le(`\ufeff${TEXT}`)],
    ['UTF-16 BE', utf16le(TEXT).swap16()],
    ['UTF-16 BE with a mark', utf16le(`\ufeff${TEXT}`).swap16()],
    ['Windows-1252', Buffer.from('owner: Zo\xeb \x96 \x93shop\x94 \x805\r\n', 'latin1')],
  ])('reads %s', (_, bytes) => {
    expect(decodeText(bytes)).toBe(TEXT);
  });

  it('reads empty and one-byte input', () => {
    expect(decodeText(new Uint8Array())).toBe('');
    expect(decodeText(Buffer.from('a'))).toBe('a');
  });
});
