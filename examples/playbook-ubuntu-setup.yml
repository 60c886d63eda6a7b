---
# Prepares an Ubuntu host (24.04 or later) for surveys. From this folder:
#
#   ansible-playbook playbook-ubuntu-setup.yml -i user@host, -K
#
# Then, on the host:  cd ~/linkdiver && .venv/bin/linkdiver survey alexa-top-1k.csv
- name: Prepare a survey host
  hosts: all
  vars:
    survey_home: "{{ ansible_facts['user_dir'] }}/linkdiver"
    survey_lists:
      # Alexa's list is no longer published. Tranco's, in the same format, is its usual successor.
      - name: alexa
        url: https://tranco-list.eu/top-1m.csv.zip
        header_lines: 0
      - name: cisco
        url: https://s3-us-west-1.amazonaws.com/umbrella-static/top-1m.csv.zip
        header_lines: 0
      - name: majestic
        url: https://downloads.majestic.com/majestic_million.csv
        header_lines: 1

  tasks:
    - name: Check that the host's Python is new enough
      ansible.builtin.assert:
        that: ansible_facts['python_version'] is version('3.11', '>=')
        fail_msg: linkdiver needs Python 3.11 or later, which Ubuntu has from 24.04.

    - name: Install the tools
      become: true
      ansible.builtin.apt:
        name: [python3-debian, python3-packaging, python3-venv, unzip]
        update_cache: true

    # Ubuntu's AppArmor lets an installed Chrome use its sandbox, but not a browser that Playwright downloads.
    - name: Add Google Chrome's repository
      become: true
      ansible.builtin.deb822_repository:
        name: google-chrome
        uris: https://dl.google.com/linux/chrome/deb/
        suites: stable
        components: main
        architectures: amd64
        signed_by: https://dl.google.com/linux/linux_signing_key.pub

    - name: Install the browser
      become: true
      ansible.builtin.apt:
        name: google-chrome-stable
        update_cache: true

    - name: Make the folders
      ansible.builtin.file:
        path: "{{ survey_home }}/{{ item }}"
        state: directory
        mode: "0755"
      loop: [downloads, source]

    - name: Pack this checkout's last commit # noqa: command-instead-of-module
      delegate_to: localhost
      ansible.builtin.command:
        cmd: git archive --output {{ (playbook_dir ~ '/.linkdiver.tar') | quote }} HEAD
        chdir: "{{ playbook_dir }}/.."
      changed_when: false
      throttle: 1

    - name: Copy it to the host
      ansible.builtin.unarchive:
        src: "{{ playbook_dir }}/.linkdiver.tar"
        dest: "{{ survey_home }}/source"

    - name: Remove the packed checkout
      delegate_to: localhost
      ansible.builtin.file:
        path: "{{ playbook_dir }}/.linkdiver.tar"
        state: absent
      changed_when: false

    - name: Install linkdiver
      ansible.builtin.pip:
        name: "{{ survey_home }}/source"
        virtualenv: "{{ survey_home }}/.venv"
        virtualenv_command: python3 -m venv

    - name: Download the top-million lists
      ansible.builtin.get_url:
        url: "{{ item.url }}"
        dest: "{{ survey_home }}/downloads/{{ item.name }}"
        mode: "0644"
        timeout: 120
      loop: "{{ survey_lists }}"

    - name: Unpack each list, and cut its first 1,000 sites
      ansible.builtin.shell:
        cmd: |
          set -e
          {{ 'unzip -p' if item.url.endswith('.zip') else 'cat' }} downloads/{{ item.name }} > {{ item.name }}-top-1m.csv
          head -n {{ 1000 + item.header_lines }} {{ item.name }}-top-1m.csv > {{ item.name }}-top-1k.csv
        chdir: "{{ survey_home }}"
        creates: "{{ survey_home }}/{{ item.name }}-top-1k.csv"
      loop: "{{ survey_lists }}"
