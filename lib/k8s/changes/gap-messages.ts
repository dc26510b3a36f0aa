/**
 * A recording stores a gap as stale coverage with one of these messages. History maps the message back to the reason.
 */
export const GAP_MESSAGES = {
  stopped: 'Driftmap was not running at this time.',
  unwritten: 'History could not be written at this time.',
};
