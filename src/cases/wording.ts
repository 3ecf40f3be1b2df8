import { inEnglish } from "./english.js";
import type { Language } from "./locale.js";
import { inRussian } from "./russian.js";
import type { CaseText, Trouble } from "./trouble.js";

const WORDINGS: Record<Language, (trouble: Trouble) => CaseText> = { en: inEnglish, ru: inRussian };

export function describeTrouble(trouble: Trouble, lang: Language = "en"): CaseText {
  return WORDINGS[lang](trouble);
}
