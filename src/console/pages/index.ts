import type { ConsolePage } from "../page.js";
import { signInPages } from "./sign-in.js";

export const PAGES: readonly ConsolePage[] = [
  // In the order of the navigation.
  ...signInPages,
];
