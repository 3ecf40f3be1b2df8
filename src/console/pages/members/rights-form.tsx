import type { NotAllowed } from "../../../access/granting.js";
import { type Rights, ROLES } from "../../../access/rights.js";
import { currencySchema } from "../../../money/schemas.js";
import { type DecimalMark, readTypedAmount, type TypedAmountProblem } from "../../../money/typed.js";
import { TextArea } from "../../ui/fields.js";
import { type Vocabulary, word } from "../../ui/states.js";
import { amountText } from "../../ui/values.js";
import { type Query, useVisit, type Visit } from "../../visit.js";
import { RoleField } from "./roles.js";

/** What is wrong with a form, by field. */
export type Errors = Query;

/** Typed for a limit of 0 in every currency, which a blank field does not mean. */
const NOTHING = "0";

const LIMIT_PROBLEMS: Vocabulary<TypedAmountProblem | "currency" | "twice"> = {
  currency: ["add a currency code, such as USD.", "добавьте код валюты, например RUB."],
  twice: ["this currency already has a limit.", "для этой валюты лимит уже указан."],
  empty: ["add the amount.", "добавьте сумму."],
  not_a_number: ["this is not one amount.", "нужна одна сумма."],
  negative: ["a limit cannot be negative.", "лимит не может быть отрицательным."],
  too_many_decimals: ["too many decimals for this currency.", "слишком много знаков после запятой."],
  too_large: ["the amount is too large.", "сумма слишком велика."],
  ambiguous: ["leave out the mark between thousands.", "уберите разделитель тысяч."],
};

const GROUNDS: Vocabulary<NotAllowed["ground"]> = {
  not_admin: ["You are no longer an administrator.", "Вы больше не администратор."],
  grants_more: [
    "You cannot grant a limit above your own, in any currency. Finance and admin have no limit if this is blank.",
    "Нельзя выдать лимит выше вашего ни в одной валюте. Если поле пусто, у финансов и администратора лимита нет.",
  ],
  user_has_more: [
    "This user's limit is above yours. Only an administrator whose limit is at least as high can change or replace them.",
    "Лимит этого пользователя выше вашего. Изменить или заменить его может только администратор с не меньшим лимитом.",
  ],
};

export function whyNotAllowed(visit: Visit, ground: NotAllowed["ground"]): Errors {
  return { [ground === "grants_more" ? "limits" : "form"]: word(visit, GROUNDS, ground) };
}

/** The form keeps the mark that its amounts were written with, in case the language changes before it is sent. */
function decimalMarkOf({ t }: Visit, { point }: Query): DecimalMark {
  return point === "." || point === "," ? point : t(".", ",");
}

function readLimits(visit: Visit, form: Query): { limit: Rights["refundLimit"] } | { error: string } {
  const lines = (form.limits ?? "").split(/[\n;]/).flatMap((line) => line.trim() || []);
  if (lines.length === 0) return { limit: null };
  const limit: Record<string, number> = {};
  if (lines.join() === NOTHING) return { limit };
  for (const line of lines) {
    const wrong = (code: keyof typeof LIMIT_PROBLEMS) => ({ error: `${line}: ${word(visit, LIMIT_PROBLEMS, code)}` });
    const currency = currencySchema.safeParse(/[a-z]+/i.exec(line)?.[0]).data;
    if (!currency) return wrong("currency");
    if (currency in limit) return wrong("twice");
    const typed = readTypedAmount(line, currency, decimalMarkOf(visit, form));
    if (!typed.ok) return wrong(typed.code);
    limit[currency] = typed.amount;
  }
  return { limit };
}

/** `rights` is null when there are errors. */
export function readRights(visit: Visit, form: Query): { rights: Rights | null; errors: Errors } {
  const role = ROLES.find((one) => one === form.role);
  const limits = readLimits(visit, form);
  return {
    rights: role && "limit" in limits ? { role, refundLimit: limits.limit } : null,
    errors: {
      role: role ? undefined : visit.t("Choose a role.", "Выберите роль."),
      limits: "error" in limits ? limits.error : undefined,
    },
  };
}

/** The fields that `readRights` reads back as these rights. */
export function typedRights({ lang }: Visit, { role, refundLimit }: Rights): Query {
  const lines = Object.entries(refundLimit ?? {}).map(
    ([currency, amount]) => `${amountText(lang, { amount, currency })} ${currency}`,
  );
  return { role, limits: refundLimit ? lines.join("\n") || NOTHING : "" };
}

export function LimitsField({ typed, errors }: { typed: Query; errors: Errors }) {
  const visit = useVisit();
  const { t } = visit;
  return (
    <>
      <input type="hidden" name="point" value={decimalMarkOf(visit, typed)} />
      <TextArea
        name="limits"
        label={t("Refund limit for one order", "Лимит возвратов по одному заказу")}
        value={typed.limits}
        error={errors.limits}
        hint={t(
          "One currency a line, such as 50 USD. More than that, or another currency, needs a second person; type 0 to always need one. If blank, support always needs one, and finance and admin have no limit.",
          "По одной валюте в строке, например 5 000 RUB. Сверх лимита и в других валютах нужен второй человек; 0 — он нужен всегда. Если пусто, поддержке он нужен всегда, а у финансов и администратора лимита нет.",
        )}
      />
    </>
  );
}

export function RightsFields({ typed, errors }: { typed: Query; errors: Errors }) {
  return (
    <>
      <RoleField value={typed.role} error={errors.role} />
      <LimitsField typed={typed} errors={errors} />
    </>
  );
}
