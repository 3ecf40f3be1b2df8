import type { customersPhrases as english } from "../en/customers.js";

export const customersPhrases = {
  customer: {
    found: "Клиенты",
    unknown: "Такого клиента нет",
    whyUnknown:
      "У этого клиента нет ни заказов, ни подписок. Либо номер неверен, либо персональные данные клиента удалены. Заказы удалённого клиента по-прежнему можно найти по их номерам.",
    points: "Баллы лояльности",
    noOrders: "У клиента пока нет заказов.",
    noOlderOrders: "Более ранних заказов нет.",
    subscriptions: "Подписки",
    subscription: "Подписка",
    active: "Действует",
    inactive: "Не действует",
    paidThrough: "Оплачена до",
    nothingPaid: "Оплат ещё не было",
    endsOn: "Дата окончания",
    noEnd: "Не назначена",
    prices: "Тарифы у провайдера",
    moreSubscriptions: (shown) => `Показаны не все подписки клиента, а только ${shown}.`,
    managedAtProvider: "Изменить или отменить подписку можно в кабинете провайдера. Изменение появится здесь.",
    invoiceOf: "Этот заказ — продление или другой счёт по этой подписке.",
    bySubscription: "По подписке",
  },
  subscriptionStatus: {
    trialing: "Пробный период",
    active: "Действует",
    past_due: "Платёж просрочен",
    unpaid: "Не оплачена",
    paused: "Приостановлена",
    incomplete: "Ждёт первой оплаты",
    incomplete_expired: "Не началась",
    canceled: "Закончилась",
  },
  subscriptionAdvice: {
    past_due: "Последний счёт не оплачен. Провайдер может повторить списание.",
    unpaid: "Провайдер больше не пытается списать деньги.",
    paused: "Счета не выставляются, пока подписку не возобновят.",
    incomplete: "Начнётся, когда клиент заплатит.",
    incomplete_expired: "Первый платёж не поступил вовремя.",
  },
} satisfies typeof english;
