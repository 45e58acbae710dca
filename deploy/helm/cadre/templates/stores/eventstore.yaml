{{- if dig "eventstore" "bundled" false (include "cadre.stores" . | fromYaml) }}
{{- include "cadre.store" (dict "root" . "name" "eventstore" "ports" (dict "grpc" 2113)) }}
          env:
            # It has no users then: only its network policy guards it.
            - { name: EVENTSTORE_INSECURE, value: 'true' }
            - { name: EVENTSTORE_DB, value: /var/lib/eventstore/db }
            - { name: EVENTSTORE_DISABLE_LOG_FILE, value: 'true' }
            - { name: EVENTSTORE_TELEMETRY_OPTOUT, value: 'true' }
          {{- range $probe, $failures := dict "startupProbe" 180 "readinessProbe" 3 "livenessProbe" 12 }}
          {{ $probe }}:
            httpGet: { path: /health/live, port: grpc }
            timeoutSeconds: 5
            failureThreshold: {{ $failures }}
          {{- end }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/eventstore }
            - { name: logs, mountPath: /var/log/eventstore }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: logs, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
{{- end }}
