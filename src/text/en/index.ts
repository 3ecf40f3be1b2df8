import { accessPhrases } from "./access.js";
import { actionsPhrases } from "./actions.js";
import { caseTextPhrases } from "./case-text.js";
import { casesPhrases } from "./cases.js";
import { closingReceiptPhrases } from "./closing-receipts.js";
import { commonPhrases } from "./common.js";
import { correctionsPhrases } from "./corrections.js";
import { customersPhrases } from "./customers.js";
import { effectsPhrases } from "./effects.js";
import { holdsPhrases } from "./holds.js";
import { homePhrases } from "./home.js";
import { journalPhrases } from "./journal.js";
import { ordersPhrases } from "./orders.js";
import { pausePhrases } from "./pause.js";
import { refundFormPhrases } from "./refund-form.js";
import { refundListsPhrases } from "./refund-lists.js";
import { refundsPhrases } from "./refunds.js";
import { staffPhrases } from "./staff.js";
import { statementPhrases } from "./statement.js";
import { statesPhrases } from "./states.js";

export const en = {
  ...commonPhrases,
  ...statesPhrases,
  ...homePhrases,
  ...statementPhrases,
  ...ordersPhrases,
  ...customersPhrases,
  ...closingReceiptPhrases,
  ...refundsPhrases,
  ...refundFormPhrases,
  ...pausePhrases,
  ...holdsPhrases,
  ...casesPhrases,
  ...caseTextPhrases,
  ...effectsPhrases,
  ...journalPhrases,
  ...actionsPhrases,
  ...accessPhrases,
  ...staffPhrases,
  ...correctionsPhrases,
  ...refundListsPhrases,
};
