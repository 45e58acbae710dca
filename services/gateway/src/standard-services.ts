import {
  createFileRegistry,
  toBinary,
  type DescFile,
  type DescService,
  type MessageInitShape,
} from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import {
  Health,
  HealthCheckResponse_ServingStatus as Serving,
  ServerReflection,
  type ServerReflectionRequest,
  type ServerReflectionResponseSchema,
} from '@cadre/contracts';
import { Code, ConnectError, type ConnectRouter } from '@connectrpc/connect';

type Answer = MessageInitShape<typeof ServerReflectionResponseSchema>['messageResponse'];

/** gRPC's health and reflection. They need no token, since they say nothing that the published protos do not. */
export function serveStandardServices(
  router: ConnectRouter,
  api: readonly DescService[],
  isReady: () => boolean,
): void {
  const services = [...api, Health, ServerReflection];
  const files = new Map(
    services.flatMap(({ file }) => withImports(file)).map((file) => [file.proto.name, file]),
  );
  const registry = createFileRegistry({
    $typeName: 'google.protobuf.FileDescriptorSet',
    file: [...files.values()].map(({ proto }) => proto),
  });

  function answer({ case: asked, value = '' }: ServerReflectionRequest['messageRequest']): Answer {
    if (asked === 'listServices')
      return {
        case: 'listServicesResponse',
        value: { service: services.map(({ typeName }) => ({ name: typeName })) },
      };
    // A method or a field is in the file of its service or message.
    const file =
      asked === 'fileByFilename'
        ? files.get(value)
        : (registry.get(value) ?? registry.get(value.replace(/\.\w+$/, '')))?.file;
    if (!file)
      return {
        case: 'errorResponse',
        value: { errorCode: Code.NotFound, errorMessage: 'there is no such file or symbol' },
      };
    const fileDescriptorProto = withImports(file)
      .reverse()
      .map(({ proto }) => toBinary(FileDescriptorProtoSchema, proto));
    return { case: 'fileDescriptorResponse', value: { fileDescriptorProto } };
  }

  router.rpc(ServerReflection.method.serverReflectionInfo, async function* (requests) {
    for await (const request of requests)
      yield { originalRequest: request, messageResponse: answer(request.messageRequest) };
  });
  router.rpc(Health.method.check, ({ service }) => {
    if (service !== '' && !registry.getService(service))
      throw new ConnectError('there is no such service', Code.NotFound);
    return { status: isReady() ? Serving.SERVING : Serving.NOT_SERVING };
  });
}

/** A file after all that it imports. */
function withImports(file: DescFile): DescFile[] {
  return [...new Set([...file.dependencies.flatMap(withImports), file])];
}
