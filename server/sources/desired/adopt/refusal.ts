/** Why a field cannot be adopted by a patch. The message is a whole sentence for the user. */
export class NotAdoptable extends Error {}
