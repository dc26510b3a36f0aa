/** Adjacent objects in a list are similar, so compressing them in blocks is smaller and faster than one by one. */
const BLOCK_CHARACTERS = 48 << 10;
/** The newest bodies stay uncompressed, since most are soon read or replaced. */
const LOOSE_CHARACTERS = 2 << 20;

/**
 * Injected, since `lib` cannot import zlib. The bytes are a string, so that they are in V8's heap. As buffers they would
 * lie between the pages of a list in malloc's, and keep it from shrinking afterwards.
 */
export type Compressor = { compress(text: string): string; decompress(bytes: string): string };

type Block = { bytes: string; bodies: Body[]; characters: number; released: number };

/** One version of an object. It can still be read after its release. */
export class Body {
  block?: Block = undefined;
  start = 0;
  readonly length: number;
  isReleased = false;

  constructor(public loose?: string) {
    this.length = loose?.length ?? 0;
  }
}

/** Keeps the JSON of objects between the rare times that one is needed. Without a compressor it keeps plain text. */
export class BodyStore {
  private readonly loose = new Set<Body>();
  private looseCharacters = 0;
  private hasSealed = false;
  private lastRead?: { block: Block; text: string };

  constructor(
    private readonly compressor?: Compressor,
    private readonly mostLooseCharacters = LOOSE_CHARACTERS,
  ) {}

  /** Bodies from a large list are compressed early, before V8 promotes their strings to the old generation. */
  add(text: string, isListed = false): Body {
    const body = new Body(text);
    this.loosen(body, isListed && this.hasSealed ? BLOCK_CHARACTERS : this.mostLooseCharacters);
    return body;
  }

  read({ loose, block, start, length }: Body): string {
    if (block === undefined) return loose ?? '';
    if (this.lastRead?.block !== block) this.lastRead = { block, text: this.compressor?.decompress(block.bytes) ?? '' };
    return this.lastRead.text.slice(start, start + length);
  }

  reader(body: Body): () => string {
    return () => this.read(body);
  }

  /**
   * Once over half of a block is released, its live bodies are moved out, so that a few objects cannot pin many blocks.
   */
  release(body: Body): void {
    const { block } = body;
    body.isReleased = true;
    if (this.loose.delete(body)) this.looseCharacters -= body.length;
    if (block === undefined) return;
    block.released += body.length;
    if (block.released * 2 <= block.characters) return;
    for (const survivor of block.bodies.splice(0).filter(({ isReleased }) => !isReleased)) {
      survivor.loose = this.read(survivor);
      survivor.block = undefined;
      this.loosen(survivor);
    }
  }

  private loosen(body: Body, mostLooseCharacters = this.mostLooseCharacters): void {
    if (this.compressor === undefined) return;
    this.loose.add(body);
    this.looseCharacters += body.length;
    while (this.looseCharacters > mostLooseCharacters) this.sealOldest(this.compressor);
  }

  private sealOldest(compressor: Compressor): void {
    const bodies: Body[] = [];
    let characters = 0;
    for (const body of this.loose) {
      if (characters > 0 && characters + body.length > BLOCK_CHARACTERS) break;
      bodies.push(body);
      body.start = characters;
      characters += body.length;
    }
    const bytes = compressor.compress(bodies.map(({ loose }) => loose).join(''));
    const block = { bytes, bodies, characters, released: 0 };
    for (const body of bodies) {
      this.loose.delete(body);
      body.loose = undefined;
      body.block = block;
    }
    this.looseCharacters -= characters;
    this.hasSealed = true;
  }
}
