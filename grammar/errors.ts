import { EOF, type IParserErrorMessageProvider, type IToken, tokenLabel } from "chevrotain";

/** A syntax error that a rule finds by looking, where no token failed to match. */
export class SyntaxProblem extends Error {
  constructor(
    message: string,
    readonly token: IToken,
    readonly fix?: string,
  ) {
    super(message);
  }
}

export function describeToken(token: IToken | undefined): string {
  return !token || token.tokenType === EOF ? "the end of the text" : `\`${token.image}\``;
}

const expectedButFound = (expected: string | undefined, found: IToken | undefined): string =>
  `Expected ${expected ?? "something else"}, but found ${describeToken(found)}.`;

export const errorMessages: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected, actual }) => expectedButFound(tokenLabel(expected), actual),
  buildNotAllInputParsedMessage: ({ firstRedundant }) => expectedButFound("nothing more", firstRedundant),
  buildNoViableAltMessage: ({ actual, customUserDescription }) => expectedButFound(customUserDescription, actual[0]),
  buildEarlyExitMessage: ({ actual, customUserDescription }) => expectedButFound(customUserDescription, actual[0]),
};
