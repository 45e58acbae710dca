{{- if not .Values.postgresql.external.urlSecret }}
{{- $postgresql := dict "root" . "name" "postgresql" "ports" (dict "postgresql" 5432) "user" 999 }}
{{- include "cadre.store" $postgresql }}
          env:
            - { name: POSTGRES_USER, value: cadre }
            - { name: PGDATA, value: /var/lib/postgresql/data/pgdata }
            {{- include "cadre.secretVariable" (list "POSTGRES_PASSWORD" (include "cadre.secret" $postgresql) "password") | nindent 12 }}
          {{- range $probe, $failures := dict "startupProbe" 60 "readinessProbe" 3 "livenessProbe" 12 }}
          {{ $probe }}:
            exec:
              command: [pg_isready, --host, 127.0.0.1, --username, cadre]
            timeoutSeconds: 5
            failureThreshold: {{ $failures }}
          {{- end }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: sockets, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: sockets, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
{{- end }}
