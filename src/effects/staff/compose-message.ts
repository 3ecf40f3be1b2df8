import { groupBy } from "../../base/collections.js";
import type { Mode } from "../../base/input.js";
import { describeCase } from "../../cases/describe.js";
import type { CaseDetails, CaseKind } from "../../cases/details.js";
import { refundFailureText } from "../../cases/reasons.js";
import type { Notice } from "../../outbox/notice.js";
import { CATALOGUES, type Catalogue, lookUp } from "../../text/catalogue.js";
import { plainMoneyText, zonedTimeText } from "../../text/format.js";
import type { Language, Locale } from "../../text/locale.js";
import { deadlineField, disputeFields, type Field } from "./dispute-fields.js";

/** Telegram's limit, for the subject, a blank line and the text together. Email gets the same words. */
const MAX_LENGTH = 4096;
const MAX_IN_FULL = 5;
// With these, one notice in full and the longest digest both fit.
const DIGEST_LINES = 15;
const DIGEST_LINE_LENGTH = 160;
const SUMMARY_LENGTH = 900;
const FIELD_LENGTH = 700;
const SHOP_LENGTH = 60;

/** What a message can be about: a case of some kind, or a step of a refund or of a dispute. */
type Topic = CaseKind | keyof Catalogue["staffTitle"];

export interface Audience extends Locale {
  mode: Mode;
  shop: string;
}

/** Plain text. The subject is one line, and holds nothing that an order or a provider wrote. */
export interface Message {
  subject: string;
  text: string;
}

export function asOneText({ subject, text }: Message): string {
  return `${subject}\n\n${text}`;
}

/** A few notices are told in full; more become counts by kind and some lines, in which no flood hides a rarer kind. */
export function compose(notices: readonly [Notice, ...Notice[]], audience: Audience): Message {
  const { lang } = audience;
  const t = CATALOGUES[lang];
  const [first] = notices;
  if (notices.length === 1)
    return { subject: subjectOf(headline(first, lang), audience), text: details(first, audience) };

  const subject = subjectOf(t.staff.digest(notices.length), audience);
  if (notices.length <= MAX_IN_FULL) {
    const text = notices.map((notice) => `${headline(notice, lang)}\n${details(notice, audience)}`).join("\n\n");
    if (asOneText({ subject, text }).length <= MAX_LENGTH) return { subject, text };
  }
  const topics = groupBy(notices, topicOf);
  const counts = [...topics].map(([topic, { length }]) => `${titleOf(t, topic)}: ${length}`);
  const rarestFirst = [...topics.values()].sort((one, other) => one.length - other.length).flat();
  const lines = rarestFirst.slice(0, DIGEST_LINES).map((notice) => {
    const about = notice.orderId === null ? notice.data.caseId : `${t.label.order} ${notice.orderId}`;
    const parts = [headline(notice, lang), ...linesOf([deadlineField(notice, audience)]), about];
    return oneLine(`- ${parts.join(" · ")}`, DIGEST_LINE_LENGTH);
  });
  if (notices.length > DIGEST_LINES) lines.push(t.staff.more(notices.length - DIGEST_LINES));
  const since = `${t.label.time}: ${zonedTimeText(audience, first.at)}`;
  return { subject, text: [...counts, "", ...lines, "", since, t.staff.whereToLook].join("\n") };
}

export function composeTestMessage(audience: Audience): Message {
  const { testTitle, testText } = CATALOGUES[audience.lang].staff;
  return { subject: subjectOf(testTitle, audience), text: testText };
}

function subjectOf(title: string, { mode, shop, lang }: Audience): string {
  return `${mode === "test" ? `${CATALOGUES[lang].staff.testMode} ` : ""}${oneLine(shop, SHOP_LENGTH)}: ${title}`;
}

function topicOf({ type, data }: Notice): Topic {
  if (type !== "dispute.closed") return (type === "case.opened" ? data.kind : type) as Topic;
  return data.status === "won" || data.status === "lost" ? `dispute.${data.status}` : "dispute.withdrawn";
}

function titleOf(t: Catalogue, topic: Topic): string {
  return lookUp(t.staffTitle, topic) ?? t.caseKind[topic as CaseKind];
}

function headline(notice: Notice, lang: Language): string {
  const { amount, currency } = notice.data;
  const title = titleOf(CATALOGUES[lang], topicOf(notice));
  return amount === null || currency === null ? title : `${title}, ${plainMoneyText(lang, { amount, currency })}`;
}

function details(notice: Notice, audience: Audience): string {
  const t = CATALOGUES[audience.lang];
  const { facts, code, refundId, caseId, heldUntil } = notice.data;
  const caseText = facts && describeCase(facts as CaseDetails, audience.lang);
  const reason = code && (lookUp(t.staffReason, code) ?? refundFailureText(t, code));
  const fields: Field[] = [
    [t.label.order, notice.orderId],
    [t.label.refund, refundId],
    [t.label.reason, reason],
    ...disputeFields(notice, audience),
    [t.staff.heldUntil, heldUntil && zonedTimeText(audience, heldUntil)],
    [t.label.case, caseId],
    [t.label.time, zonedTimeText(audience, notice.at)],
    [t.label.whatToDo, caseText?.advice ?? lookUp(t.staffAdvice, topicOf(notice))],
    [t.cases.detail, reason === t.refundFailure.other ? code : caseText?.detail],
  ];
  return [...(caseText ? [oneLine(caseText.summary, SUMMARY_LENGTH)] : []), ...linesOf(fields)].join("\n");
}

function linesOf(fields: Field[]): string[] {
  return fields.flatMap(([label, value]) => (value ? `${label}: ${oneLine(value, FIELD_LENGTH)}` : []));
}

/** Text from outside can neither start a line of its own, nor reverse or crowd out what follows. */
function oneLine(text: string, most: number): string {
  const line = text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]+/gu, " ");
  return (line.length > most ? `${line.slice(0, most - 1)}…` : line).toWellFormed();
}
