import type { View } from "../page.js";
import { Empty } from "../ui/parts.js";
import type { Visit } from "../visit.js";

type Wording = [title: string, advice: string];

const PROBLEMS = {
  not_found: [
    404,
    ["Nothing here", "There is no such page or record. Try the search."],
    ["Ничего не найдено", "Такой страницы или записи нет. Попробуйте поиск."],
  ],
  forbidden: [
    403,
    ["Not for your role", "An administrator can change your role."],
    ["Недоступно для вашей роли", "Роль может изменить администратор."],
  ],
  stale_form: [
    403,
    ["This form is out of date", "Nothing was done. Go back, reload the page and try again."],
    ["Форма устарела", "Ничего не сделано. Вернитесь, обновите страницу и повторите."],
  ],
  too_large: [
    413,
    ["The form is too large", "Nothing was done. Go back and shorten the text."],
    ["Форма слишком велика", "Ничего не сделано. Вернитесь и сократите текст."],
  ],
  invalid_request: [
    400,
    ["This link is not valid", "A part of it cannot be understood."],
    ["Неверная ссылка", "Часть ссылки не удалось разобрать."],
  ],
  store_unavailable: [
    503,
    ["The database is not answering", "Reload in a moment. Sending the same form again is safe."],
    ["База данных не отвечает", "Обновите страницу чуть позже. Ту же форму можно отправить повторно."],
  ],
  internal_error: [
    500,
    ["Something went wrong", "The server's log has the cause."],
    ["Что-то пошло не так", "Причина записана в логе сервера."],
  ],
  not_configured: [
    403,
    ["Cloudflare Access is not set up", "An administrator must set it up first."],
    ["Cloudflare Access не настроен", "Сначала его должен настроить администратор."],
  ],
  invalid_token: [
    401,
    ["Cloudflare Access did not confirm you", "Sign in to Cloudflare Access again."],
    ["Cloudflare Access не подтвердил вход", "Войдите в Cloudflare Access заново."],
  ],
  unknown_user: [
    403,
    ["You have no user here", "Ask an administrator to add a user with your email address."],
    ["Здесь нет такого пользователя", "Попросите администратора добавить пользователя с вашим адресом."],
  ],
  revoked: [
    401,
    ["This sign-in has ended", "Sign out of Cloudflare Access, and sign in again."],
    ["Этот вход завершён", "Выйдите из Cloudflare Access и войдите заново."],
  ],
  keys_unreachable: [
    503,
    ["Cloudflare Access cannot be reached", "Reload in a moment."],
    ["Cloudflare Access недоступен", "Обновите страницу чуть позже."],
  ],
} satisfies Record<string, [status: number, english: Wording, russian: Wording]>;

/** The page for a request that cannot be served. */
export function problem({ t, href }: Visit, code: keyof typeof PROBLEMS, detail?: string): View {
  const [status, english, russian] = PROBLEMS[code];
  const [title, advice] = t<Wording>(english, russian);
  const body = (
    <Empty>
      <h1>{title}</h1>
      <p>{advice}</p>
      {detail && (
        <p lang="en">
          <code>{detail}</code>
        </p>
      )}
      <a class="button" href={href("/")}>
        {t("To the home page", "На главную")}
      </a>
    </Empty>
  );
  return { title, status, body };
}
