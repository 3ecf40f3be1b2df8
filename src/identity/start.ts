import { learnShops } from "../outbox/memory.js";
import { type IdentityRecord, lockIdentity, saveIdentity } from "../store/identity-record.js";
import type { Tx } from "../store/tx.js";
import { type Answers, type Applicant, findConflicts, withApplicant } from "./admission.js";
import { identityOf } from "./inherited.js";

/** Records a start, or throws the first reason against it. Call it after `install`. */
export async function admit(tx: Tx, applicant: Applicant, answers: Answers): Promise<IdentityRecord> {
  await lockIdentity(tx);
  const before = await identityOf(tx);
  const [conflict] = await findConflicts(tx, before, applicant, answers);
  if (conflict) throw conflict;
  const record = withApplicant(before, applicant);
  await saveIdentity(tx, record);
  learnShops(applicant, record);
  return record;
}
