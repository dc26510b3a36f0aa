import type { ReactNode } from 'react';

type Props = { title: string; children?: ReactNode; action?: ReactNode };

/** An empty state: says what the situation is, and what to do next. */
export function Notice({ title, children, action }: Props): ReactNode {
  return (
    <div role="status" className="m-auto flex max-w-lg animate-appear flex-col items-center gap-2 p-8 text-center">
      <p className="text-base font-semibold wrap-anywhere">{title}</p>
      {children !== undefined && <div className="text-muted wrap-anywhere">{children}</div>}
      {action !== undefined && <div className="mt-2">{action}</div>}
    </div>
  );
}

/** A message from the server, with its first sentence as the title. */
export function MessageNotice({ message }: { message: string }): ReactNode {
  const [title = '', ...rest] = message.split('. ');
  return <Notice title={title}>{rest.join('. ')}</Notice>;
}
