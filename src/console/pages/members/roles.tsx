import type { Child } from "hono/jsx";
import { isUnlimited, type Principal, ROLES, type Role, rolesWith } from "../../../access/rights.js";
import { State, type Vocabulary, word } from "../../ui/states.js";
import { moneyText } from "../../ui/values.js";
import { useVisit, type Visit } from "../../visit.js";

export const ROLE_NAMES: Vocabulary<Role> = {
  shop: ["Shop", "Магазин"],
  viewer: ["Viewer", "Наблюдатель"],
  support: ["Support", "Поддержка", "info"],
  finance: ["Finance", "Финансы", "info"],
  admin: ["Admin", "Администратор", "warning"],
};

const ROLE_MEANINGS: Vocabulary<Role> = {
  shop: [
    "Creates orders and follows them. For the shop's own code.",
    "Создаёт заказы и следит за ними. Для кода магазина.",
  ],
  viewer: ["Reads and exports. Changes nothing.", "Смотрит и выгружает. Ничего не меняет."],
  support: [
    "As a viewer, and resolves cases and makes refunds.",
    "Как наблюдатель, а ещё закрывает инциденты и делает возвраты.",
  ],
  finance: [
    "As support, and runs sweeps, replays events and abandons refunds.",
    "Как поддержка, а ещё запускает сверку, повторяет события и прекращает ожидание возвратов.",
  ],
  admin: ["Everything, users and keys included.", "Всё, включая пользователей и ключи."],
};

export function RoleField({ value, error }: { value: string | undefined; error: string | undefined }) {
  const visit = useVisit();
  return (
    <fieldset class="roles" aria-describedby={error && "role-error"}>
      <legend>{visit.t("Role", "Роль")}</legend>
      {ROLES.map((role) => (
        <label>
          <input type="radio" name="role" value={role} checked={role === value} />
          <span>
            {word(visit, ROLE_NAMES, role)} <span class="hint">{word(visit, ROLE_MEANINGS, role)}</span>
          </span>
        </label>
      ))}
      {error && (
        <p class="error" id="role-error">
          {error}
        </p>
      )}
    </fieldset>
  );
}

/** How much they may refund without a second person. */
export function limitText({ t, lang }: Visit, { role, refundLimit }: Pick<Principal, "role" | "refundLimit">): string {
  if (!rolesWith("refund").includes(role)) return t("Cannot refund", "Возвраты недоступны");
  const amounts = Object.entries(refundLimit ?? {}).map(([currency, amount]) => moneyText(lang, { amount, currency }));
  if (amounts.length > 0) return amounts.join("; ");
  return isUnlimited({ role, refundLimit })
    ? t("No limit", "Без лимита")
    : t("Every refund needs approval", "Любой возврат — с согласованием");
}

export function rightsFacts(visit: Visit, rights: Pick<Principal, "role" | "refundLimit">): [string, Child][] {
  const role = (
    <>
      <State of={ROLE_NAMES} is={rights.role} />
      <p class="hint">{word(visit, ROLE_MEANINGS, rights.role)}</p>
    </>
  );
  return [
    [visit.t("Role", "Роль"), role],
    [visit.t("Refund limit", "Лимит возвратов"), limitText(visit, rights)],
  ];
}
