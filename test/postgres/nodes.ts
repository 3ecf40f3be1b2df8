import { SETTINGS, type Workspace } from "../cli/support.js";

/** `tillbook serve`, in a process of its own. */
export function startNode(space: Workspace, databaseUrl: string) {
  return space.serve({ ...SETTINGS, TILLBOOK_DATABASE: databaseUrl });
}
