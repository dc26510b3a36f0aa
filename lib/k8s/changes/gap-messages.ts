/** A recording tells its gaps as stale coverage with these messages, by which history knows their reason again. */
export const GAP_MESSAGES = {
  stopped: 'Driftmap was not running at this time.',
  unwritten: 'History could not be written at this time.',
};
