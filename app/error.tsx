'use client';
import { useEffect, useState, type ReactNode } from 'react';
import { useLocation } from '@/components/navigation/use-location';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';

export default function PageError({ error, reset }: { error: Error; reset: () => void }): ReactNode {
  const location = useLocation();
  const [failedAt] = useState(location);
  useEffect(() => {
    if (location !== failedAt) reset();
  }, [location, failedAt, reset]);
  return (
    <Notice title="This page could not be drawn" action={<Button onClick={reset}>Try again</Button>}>
      {error.message}
    </Notice>
  );
}
