import { Component, type ReactNode } from 'react';
import { messageOf } from '../../protocol/problem.ts';
import { Page } from './page.tsx';
import { Failure } from './states.tsx';

/** Keeps a bug in one screen from blanking the whole app. */
export class Boundary extends Component<{ children: ReactNode }, { error?: string }> {
  override state: { error?: string } = {};

  static getDerivedStateFromError(error: unknown): { error: string } {
    return { error: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.error === undefined) return this.props.children;
    return (
      <Page title="This page could not be shown" about="Nothing has been lost.">
        <Failure error={this.state.error} onRetry={() => location.reload()} />
      </Page>
    );
  }
}
