import { isUtf8 } from 'node:buffer';

const SNIFFED_BYTES = 4096;

/** Bytes 0x80 to 0x9F. Some Node releases decode the label "windows-1252" as Latin-1, which lacks these. */
const WINDOWS_1252_ROW = '€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ';

/** Reads a text file however it was saved: UTF-8 or UTF-16, with or without a byte order mark, else Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  const utf16 = utf16Encoding(bytes);
  if (utf16) return new TextDecoder(utf16).decode(bytes);
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const hasMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  if (hasMark || isUtf8(buffer)) return new TextDecoder().decode(bytes);
  return buffer
    .toString('latin1')
    .replace(/[\u0080-\u009f]/g, (control) => WINDOWS_1252_ROW.charAt(control.charCodeAt(0) - 0x80));
}

export function utf16Encoding(bytes: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  // Without a byte order mark, detect UTF-16 by the zero high bytes of ASCII characters.
  const units = Math.floor(Math.min(bytes.length, SNIFFED_BYTES) / 2);
  let lean = 0;
  for (let unit = 0; unit < units; unit++) lean += Number(bytes[2 * unit + 1] === 0) - Number(bytes[2 * unit] === 0);
  if (Math.abs(lean) <= units / 4) return undefined;
  return lean > 0 ? 'utf-16le' : 'utf-16be';
}
