import { Problem } from '../../protocol/problem.ts';

/** What a server asked for when it turned a request away. */
export interface Challenge {
  metadataUrl?: string;
  scope?: string;
}

/** Why a server did not do what was asked, in words that follow its name: "it exited with status 1". */
export class Failure extends Problem {
  /** Whether the request may have been carried out all the same. */
  mayHaveRun = false;
  /** The server's own words, which are outside content. */
  said = '';
  /** Set where the person must sign in. */
  signIn?: Challenge;
  /** The server has forgotten this connection, and did nothing. */
  expired = false;

  static of(why: string, facts: Partial<Pick<Failure, 'mayHaveRun' | 'said' | 'signIn' | 'expired'>> = {}): Failure {
    return Object.assign(new Failure(why), facts);
  }
}
