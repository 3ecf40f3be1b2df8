import type { ConsolePage } from "../../page.js";
import { accountPages } from "./account.js";
import { createPages } from "./create.js";
import { KINDS } from "./kinds.js";
import { listPages } from "./list.js";
import { memberPage, userChangePages } from "./member.js";
import { revokePages } from "./revoke.js";

export const memberPages: ConsolePage[] = [
  ...listPages,
  // Fixed paths come before those with an id.
  ...KINDS.flatMap((kind) => [...createPages(kind), memberPage(kind), ...revokePages(kind)]),
  ...userChangePages,
  ...accountPages,
];
