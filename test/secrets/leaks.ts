/** A secret as it is, percent-encoded, and as base64 at each of the three offsets at which a longer text can hold it. */
function formsOf(secret: string): string[] {
  const inBase64 = ["", "x", "xx"].map((before) => btoa(before + secret).slice(4, -4));
  return [secret, encodeURIComponent(secret), ...inBase64];
}

/** One line for each secret that a place shows. A backup stream holds bytes as base64, which the forms cover. */
export function leaksIn(places: Record<string, string>, secrets: Record<string, string>): string[] {
  return Object.entries(places).flatMap(([place, text]) =>
    Object.entries(secrets)
      .filter(([, secret]) => formsOf(secret).some((form) => text.includes(form)))
      .map(([name]) => `${place} shows the ${name}`),
  );
}

/** What a careless peer says back: the text, and the text as a URL or a token would carry it. */
export function echo(text: string): string {
  return `echo: ${text} ${encodeURIComponent(text)} ${Buffer.from(text).toString("base64")}`;
}
