import { TextDecoder } from "node:util";
import { readBody } from "../body.js";
import { Failure, NO, USAGE } from "../failure.js";

/** A file, or standard input for `-`. Strict, because a wrongly decoded id would never meet its payment. */
export async function readText(path: string, encoding: string): Promise<string> {
  const decoder = decoderFor(encoding);
  const bytes = await readBody(path, "the file");
  try {
    return decoder.decode(bytes);
  } catch {
    throw new Failure(
      NO,
      `The file is not valid ${decoder.encoding} text. Save it as "CSV UTF-8", or name its encoding: ` +
        "--encoding windows-1251 (Excel's CSV in Russian), windows-1252 (in Western languages) " +
        'or utf-16le (its "Unicode Text").',
    );
  }
}

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new Failure(USAGE, `--encoding ${encoding} is not known. Give a name such as utf-8 or windows-1251.`);
  }
}
