import type { Member } from "../../access/directory.js";
import { may, refundLimitIn } from "../../access/rights.js";
import { formatMoney } from "../../money/money.js";
import { type ApiFlags, callApi, columns, type PageFlags, printList } from "../api.js";
import { printData } from "../output.js";

interface CreateFlags extends ApiFlags {
  role: string;
  limit?: Record<string, number>;
  email?: string;
}

interface MemberCommands {
  list(flags: PageFlags): Promise<void>;
  create(flags: CreateFlags, name: string): Promise<void>;
  revoke(flags: ApiFlags, id: string): Promise<void>;
}

export function commandsFor(kind: "keys" | "users"): MemberCommands {
  const describe = columns<Member>({
    ID: (member) => member.id,
    NAME: ({ name, fromSettings }) => (fromSettings ? `${name} (from the settings)` : name),
    ...(kind === "users" && { EMAIL: (member: Member) => member.email }),
    ROLE: (member) => member.role,
    "REFUND LIMIT": limitOf,
    REVOKED: (member) => member.revokedAt,
  });
  return {
    list: (flags) => printList(flags, kind, {}, describe),
    async create(flags, name) {
      const body = { name, role: flags.role, refundLimit: flags.limit, email: flags.email };
      const made = await callApi<Member & { key: string }>(flags, { method: "POST", path: [kind], body });
      printData(flags, made, ({ key }) => [...describe([made]), "", "Its key is shown only this once:", key]);
    },
    async revoke(flags, id) {
      const member = await callApi<Member>(flags, { method: "DELETE", path: [kind, id] });
      printData(flags, member, () => describe([member]));
    },
  };
}

function limitOf(member: Member): string | null {
  const principal = { ...member, revoked: false };
  if (!may(principal, "refund")) return null;
  const limits = Object.entries(member.refundLimit ?? {}).map(([currency, amount]) =>
    formatMoney({ amount, currency }),
  );
  // With no currency listed, the limit is the same in all of them.
  return limits.join(", ") || (refundLimitIn(principal, "") === 0 ? "0" : "unlimited");
}
