import { findBinaries } from '@/lab/binaries/binaries';
import { errorMessage } from '@/lib/k8s/text';

await findBinaries().catch((error: unknown) => {
  console.error(errorMessage(error));
  process.exitCode = 1;
});
