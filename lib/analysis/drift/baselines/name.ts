import * as z from 'zod';

export const NAME_RULE = 'up to 63 letters, digits, dots, dashes and underscores, starting with a letter or digit';

export const baselineNameSchema = z.string().regex(/^[A-Za-z0-9][\w.-]{0,62}$/, `a name is ${NAME_RULE}`);
