import { type AddressRange, type IpAddress, isWithin, parseAddress } from "../http/addresses.js";

/**
 * Names who sent a request, or null when that is not known.
 * @param peer the socket's address; runtimes that call `fetch` themselves put other things here
 */
export function senderOf(request: Request, peer: unknown, proxies: readonly AddressRange[]): string | null {
  let sender = parseAddress(typeof peer === "string" ? peer : "");
  if (!sender) return null;
  // Each proxy appends its own peer. Whatever stands left of the first stranger, that stranger wrote.
  const hops = request.headers.get("x-forwarded-for")?.split(",") ?? [];
  while (isWithin(sender, proxies)) {
    const hop = parseAddress(withoutPort(hops.pop()?.trim() ?? ""));
    if (!hop) break;
    sender = hop;
  }
  return networkOf(sender);
}

function withoutPort(hop: string): string {
  return hop.replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
}

/** One IPv6 subscriber has a whole /64. */
function networkOf(address: IpAddress): string {
  return address.toByteArray().slice(0, 8).join(".");
}
