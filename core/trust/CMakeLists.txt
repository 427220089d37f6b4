target_sources(nomen_core PRIVATE
  address.cc bundle.cc bundle_codec.cc endorsement.cc enrolment.cc exchange.cc extensions.cc
  invite.cc key_request.cc)
