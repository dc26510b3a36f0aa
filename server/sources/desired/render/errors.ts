/** The repository, or a tool, is at fault. The message continues "It does not build: …". */
export class RenderError extends Error {
  constructor(
    message: string,
    readonly fix?: string,
  ) {
    super(message);
  }
}

/** Rendering would need what Driftmap does not do, such as a download. The message is the reason. */
export class NotComparable extends Error {}

/** Undefined where reading fails, as for a file that is not there. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
