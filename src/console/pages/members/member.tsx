import type { Member } from "../../../access/directory.js";
import { objectionToTakeover } from "../../../access/granting.js";
import { type ConsolePage, get, post, redirect, type View } from "../../page.js";
import { Form } from "../../ui/fields.js";
import { Banner, Card, Done, Facts, Heading } from "../../ui/parts.js";
import { Time } from "../../ui/values.js";
import { path, type Query, useVisit, type Visit } from "../../visit.js";
import { problem } from "../problems.js";
import { type Kind, listOf } from "./kinds.js";
import { Standing } from "./list.js";
import { type Errors, LimitsField, RightsFields, readRights, typedRights, whyNotAllowed } from "./rights-form.js";
import { rightsFacts } from "./roles.js";
import { markOf, newPassword, secretView } from "./secrets.js";
import { endedMessage, SignIns, signInsOf } from "./sign-ins.js";

interface Refused {
  status: number;
  typed?: Query;
  errors: Errors;
}

export function notYourself({ t }: Visit): string {
  return t(
    "Only another administrator can change your role or revoke your access, so you cannot lock yourself out.",
    "Изменить вашу роль или отозвать ваш доступ может только другой администратор, чтобы вы не потеряли доступ случайно.",
  );
}

export async function memberView(visit: Visit, kind: Kind, member: Member, refused?: Refused): Promise<View> {
  const { t, href, signedIn } = visit;
  const { id, revokedAt } = member;
  const isSelf = id === signedIn?.user.id;
  const isLiveUser = kind === "users" && !revokedAt;
  const outranks = isLiveUser && signedIn && objectionToTakeover(signedIn.user, member);
  const { typed = typedRights(visit, member), errors = {} } = refused ?? {};
  const body = (
    <>
      <Heading title={member.name} aside={<Standing member={member} />} up={listOf(visit, kind)}>
        <a class="button" href={href("/actions", { actor: id })}>
          {t("Their actions", "Действия")}
        </a>
        {!revokedAt && !isSelf && (
          <a class="button danger" href={href(path`/${kind}/${id}/revoke`)}>
            {t("Revoke…", "Отозвать…")}
          </a>
        )}
      </Heading>
      <Done
        messages={{
          created: t("Added. They can sign in through Cloudflare Access.", "Готово. Вход — через Cloudflare Access."),
          saved: t("Saved. It counts at once.", "Сохранено и уже действует."),
          revoked: t("Access has been revoked.", "Доступ отозван."),
          ...endedMessage(visit),
        }}
      />
      {errors.form && <Banner tone="warning" title={errors.form} />}
      <div class="beside">
        <div class="stack">
          <Card title={t("Details", "Сведения")}>
            <Facts
              items={[
                [t("Email", "Почта"), member.email],
                ...rightsFacts(visit, member),
                [t("Created", "Создан"), <Time at={member.createdAt} />],
                [t("Revoked", "Отозван"), revokedAt && <Time at={revokedAt} />],
                ["ID", <code>{id}</code>],
              ]}
            />
            {kind === "keys" && !revokedAt && (
              <p class="hint">
                {t(
                  "A key cannot be changed or shown again. Create a new one, and then revoke this one.",
                  "Ключ нельзя изменить или показать снова. Создайте новый, а затем отзовите этот.",
                )}
              </p>
            )}
          </Card>
          {isLiveUser && !outranks && !isSelf && member.email && (
            <NewPassword id={id} mark={await markOf(visit, "users.password")} />
          )}
        </div>
        {outranks && !errors.form && <p class="muted">{whyNotAllowed(visit, outranks.ground).form}</p>}
        {isLiveUser && !outranks && (
          <Card title={t("Rights", "Права")}>
            <Form action={path`/users/${id}`} hidden={isSelf ? { role: member.role } : {}}>
              {isSelf && !errors.form && <p class="muted">{notYourself(visit)}</p>}
              {isSelf ? <LimitsField typed={typed} errors={errors} /> : <RightsFields typed={typed} errors={errors} />}
              <button type="submit" class="primary">
                {t("Save", "Сохранить")}
              </button>
            </Form>
          </Card>
        )}
      </div>
      {isLiveUser && <SignIns page={await signInsOf(visit, id)} action="/users/sign-ins" />}
    </>
  );
  return { title: member.name, section: kind, body, status: refused?.status };
}

function NewPassword({ id, mark }: { id: string; mark: string }) {
  const { t } = useVisit();
  return (
    <Card title={t("Password", "Пароль")}>
      <details>
        <summary>{t("Give them a new password", "Выдать новый пароль")}</summary>
        <Form action={path`/users/${id}/password`} hidden={{ mark }}>
          <p class="muted">
            {t(
              "The old one stops working, and all their sign-ins end.",
              "Старый пароль перестанет работать, а все входы будут завершены.",
            )}
          </p>
          <button type="submit" class="danger">
            {t("Replace the password", "Заменить пароль")}
          </button>
        </Form>
      </details>
    </Card>
  );
}

export function memberPage(kind: Kind): ConsolePage {
  return get(`/${kind}/:id`, "admin", async (visit, { params }) => {
    const member = await visit.till[kind].get(params.id);
    return member ? memberView(visit, kind, member) : problem(visit, "not_found");
  });
}

export const userChangePages: ConsolePage[] = [
  post("/users/:id", "admin", async (visit, { params: { id }, form, by }) => {
    const member = await visit.till.users.get(id);
    if (!member) return problem(visit, "not_found");
    const { rights, errors } = readRights(visit, form);
    if (!rights) return memberView(visit, "users", member, { status: 400, typed: form, errors });
    if (id === by && rights.role !== member.role)
      return memberView(visit, "users", member, { status: 409, typed: form, errors: { form: notYourself(visit) } });
    const result = await visit.till.users.update(id, rights, by);
    if (!result.ok && result.code === "forbidden")
      return memberView(visit, "users", member, {
        status: 403,
        typed: form,
        errors: whyNotAllowed(visit, result.ground),
      });
    return result.ok ? redirect(visit, path`/users/${id}`, { done: "saved" }) : problem(visit, result.code);
  }),

  post("/users/:id/password", "admin", async (visit, { params: { id }, form, by }) => {
    if (id === by) return redirect(visit, "/account");
    const member = await visit.till.users.get(id);
    if (!member) return problem(visit, "not_found");
    if (form.mark !== (await markOf(visit, "users.password"))) {
      const used = visit.t(
        "You have replaced a password since this form was opened. Nothing more was changed.",
        "После открытия этой формы вы уже заменили пароль. Больше ничего не изменено.",
      );
      return memberView(visit, "users", member, { status: 409, errors: { form: used } });
    }
    const password = newPassword();
    const result = await visit.till.users.update(id, { password }, by);
    if (!result.ok && result.code === "forbidden")
      return memberView(visit, "users", member, { status: 403, errors: whyNotAllowed(visit, result.ground) });
    return result.ok ? secretView(visit, "users", result.member, password) : problem(visit, result.code);
  }),
];
