import { buffer } from 'node:stream/consumers';
import { deflateRawSync } from 'node:zlib';
import { pack } from 'tar-stream';

type Files = Record<string, string | Buffer>;

export function tarOf(files: Files): Promise<Buffer> {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  archive.finalize();
  return buffer(archive as AsyncIterable<Buffer>);
}

function words(...values: number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length);
  values.forEach((value, index) => bytes.writeUInt32LE(value, 4 * index));
  return bytes;
}

/** A zip of deflated files, without dates or checksums. `flags` of 1 marks them as encrypted. */
export function zipOf(files: Files, flags = 0): Buffer {
  const version = Buffer.from([20, 0]);
  let [body, index] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, content] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), deflateRawSync(content)];
    const header = words((8 << 16) + flags, 0, 0, data.length, Buffer.byteLength(content), name.length);
    const position = Buffer.concat([Buffer.alloc(10), words(body.length)]);
    index = Buffer.concat([index, Buffer.from('PK\x01\x02'), version, version, header, position, name]);
    body = Buffer.concat([body, Buffer.from('PK\x03\x04'), version, header, name, data]);
  }
  const end = words(0, Object.keys(files).length * 0x10001, index.length, body.length);
  return Buffer.concat([body, index, Buffer.from('PK\x05\x06'), end, Buffer.alloc(2)]);
}
